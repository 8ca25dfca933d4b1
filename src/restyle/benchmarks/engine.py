"""The rewriter's peer: its writer in CTranslate2 alone, with a beam of four.

It imports nothing of restyle, so as a script it starts as fast as a user's own would:

    python engine.py WRITER STYLE PRECISION THREADS < sentences.txt
"""

import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

BEAM_WIDTH, BATCH_SIZE = 4, 32


def open_engine(
    writer: str, style: str, precision: str, threads: str
) -> Callable[[Sequence[str]], list[str]]:
    from ctranslate2 import Translator
    from tokenizers import Tokenizer

    tokeniser: Any = Tokenizer.from_file(str(Path(writer, "network", "tokenizer.json")))
    translator = Translator(
        str(Path(writer, "ctranslate2")), compute_type=precision, inter_threads=int(threads), intra_threads=1
    )

    def rewrite(texts: Sequence[str]) -> list[str]:
        prompts = [tokeniser.encode(f"{style}: {text}").tokens for text in texts]
        results = translator.translate_batch(prompts, beam_size=BEAM_WIDTH, max_batch_size=BATCH_SIZE)
        return [tokeniser.decode(list(map(tokeniser.token_to_id, each.hypotheses[0]))) for each in results]

    return rewrite


if __name__ == "__main__":
    print(*open_engine(*sys.argv[1:])(sys.stdin.read().splitlines()), sep="\n")

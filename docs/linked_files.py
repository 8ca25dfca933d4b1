"""A hook for MkDocs. Pages link to files elsewhere in the repository, and the site gets a copy of each."""

import posixpath
import re
from pathlib import Path

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files
from mkdocs.structure.pages import Page

ROOT = Path(__file__).parents[1]
LINK = re.compile(r"(?<=\]\()\.\./[^)#\s]+")
# A browser would download these, so each becomes a page.
LANGUAGES = {".py": "python", ".yaml": "yaml"}


def _outside(page: str, link: str) -> Path | None:
    """The file that a page's link names, if that exists and is not in the manual."""
    path = (ROOT / "docs" / page).parent.joinpath(link).resolve()
    return path if path.is_file() and not path.is_relative_to(ROOT / "docs") else None


def _address(path: Path) -> str:
    return f"repository/{path.relative_to(ROOT).as_posix()}{'.md' if path.suffix in LANGUAGES else ''}"


def _content(path: Path) -> str | bytes:
    if path.suffix not in LANGUAGES:
        return path.read_bytes()
    code = path.read_text(encoding="utf-8")
    return f"# `{path.relative_to(ROOT)}`\n\n`````{LANGUAGES[path.suffix]}\n{code}`````\n"


def on_files(files: Files, config: MkDocsConfig) -> Files:
    linked = {
        _outside(page.src_uri, link)
        for page in files.documentation_pages()
        for link in LINK.findall(page.content_string)
    }
    for path in filter(None, linked):
        files.append(File.generated(config, _address(path), content=_content(path)))
    return files


def on_page_markdown(markdown: str, page: Page, **_: object) -> str:
    """A link to a file that does not exist stays as it is, and so fails the build."""

    def moved(link: re.Match[str]) -> str:
        path = _outside(page.file.src_uri, link[0])
        return (
            posixpath.relpath(_address(path), posixpath.dirname(page.file.src_uri) or ".")
            if path
            else link[0]
        )

    return LINK.sub(moved, markdown)

"""DAST in plain PyTorch, against which the benchmarks time ours."""

import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy, gumbel_softmax, linear, pad

from restyle.data.batches import SOURCE, TARGET, Batch
from restyle.data.tokens import END, PAD, START
from restyle.methods.dast_family.dast import Dast
from restyle.networks.seq2seq import PADDED_LENGTH
from restyle.networks.settings import OptimiserSettings
from restyle.training.hardware import Hardware

# The baseline pads every sentence to this length.
WIDTH = 20


class Baseline:
    """DAST as one would first write it in PyTorch: fixed padding, `nn.GRU` and a full softmax.

    It borrows the parameters of an untied `Dast`, so that a test can show that both compute the same.
    """

    def __init__(self, model: Dast, optimiser: OptimiserSettings, hardware: Hardware) -> None:
        self.model, self.network, self.style = model, model.network, model.settings.style
        self.hardware, self.device, self.clip = hardware, hardware.device, optimiser.clip
        model.classifiers.requires_grad_(False).eval()
        for dropout in model.classifier_dropouts():
            dropout.train()
        self.parameters = [parameter for parameter in model.parameters() if parameter.requires_grad]
        self.optimiser = torch.optim.Adam(self.parameters, optimiser.learning_rate)

    def step(self, batch: Batch, with_style: bool) -> None:
        self.optimiser.zero_grad()
        with self.hardware.autocast():
            loss = self.loss(batch, with_style)
        loss.backward()
        if self.clip:
            nn.utils.clip_grad_norm_(self.parameters, self.clip)
        self.optimiser.step()

    def loss(self, batch: Batch, with_style: bool) -> Tensor:
        words, lengths, styles, domains = self._padded(batch)
        content = self._encode(words, lengths)
        inputs = self._dropout(self._embed(pad(words[:, :-1], (1, 0), value=START)))
        states, _ = self.network.decoder.layer(inputs.transpose(0, 1), self._start(content, styles, domains))
        wanted = words.scatter(1, lengths[:, None], END).t()
        each = cross_entropy(
            self._logits(states).flatten(0, 1), wanted.flatten(), ignore_index=PAD, reduction="none"
        )
        each = each.view_as(wanted).sum(0)
        loss = each[domains == SOURCE].mean() + each[domains == TARGET].mean()
        if with_style:
            sample = self._sample(self._start(content, 1 - styles, domains))
            if not self.style.soft:
                lengths = torch.minimum(lengths, WIDTH - (sample[:, :, END].cumsum(1) > 0.5).sum(1))
            for name, rows in (("source", domains == SOURCE), ("target", domains == TARGET)):
                classifier = self.model.classifier(name)
                logits = classifier.classify(sample[rows] @ classifier.embedding.weight, lengths[rows])
                style = binary_cross_entropy_with_logits(logits, 1.0 - styles[rows])
                loss = loss + float(self.style.weight) * style
        return loss

    @torch.no_grad()
    def decode(self, batch: Batch) -> list[list[int]]:
        words, lengths, styles, domains = self._padded(batch)
        state = self._start(self._encode(words, lengths), styles, domains)
        outputs = [torch.full_like(styles, START)]
        for _ in range(WIDTH):
            _, state = self.network.decoder.layer(self._embed(outputs[-1])[None], state)
            outputs.append(self._logits(state[0]).argmax(1))
        return torch.stack(outputs[1:], 1).tolist()

    def _sample(self, state: Tensor) -> Tensor:
        """Sample soft words, or one-hot ones with the softmax's gradient: (batch, time, vocabulary)."""
        inputs, outputs = self.network.embedding[START].expand(state.shape[1], -1), []
        for _ in range(WIDTH):
            _, state = self.network.decoder.layer(self._dropout(inputs)[None], state)
            logits = self._logits(state[0]).float()
            if self.style.soft:
                outputs.append(gumbel_softmax(logits, self.style.temperature))
            else:
                soft = logits.softmax(1)
                hard = torch.zeros_like(soft).scatter_(1, torch.multinomial(soft, 1), 1)
                outputs.append(hard - soft.detach() + soft)
            inputs = outputs[-1] @ self.network.embedding
        return torch.stack(outputs, 1)

    def _padded(self, batch: Batch) -> tuple[Tensor, ...]:
        words = pad(batch.words, (0, WIDTH - batch.words.shape[1]), value=PAD)
        return tuple(each.to(self.device) for each in (words, batch.lengths, batch.styles, batch.domains))

    def _encode(self, words: Tensor, lengths: Tensor) -> Tensor:
        states, _ = self.network.encoder.layer(self._dropout(self._embed(words.t())))
        if self.network.settings.padded_encoder:
            return states[PADDED_LENGTH - 1, :, : self.network.settings.content_size]
        return states[lengths - 1, torch.arange(len(words), device=self.device)]

    def _start(self, content: Tensor, styles: Tensor, domains: Tensor) -> Tensor:
        assert self.model.domain_vectors is not None
        vectors = [content, self.model.style_vectors[styles], self.model.domain_vectors[domains]]
        return torch.cat(vectors, 1)[None]

    def _embed(self, words: Tensor) -> Tensor:
        return nn.functional.embedding(words, self.network.embedding)

    def _dropout(self, values: Tensor) -> Tensor:
        return nn.functional.dropout(values, self.network.settings.dropout, self.network.training)

    def _logits(self, states: Tensor) -> Tensor:
        assert self.network.output_weight is not None
        return linear(self._dropout(states), self.network.output_weight, self.network.output_bias)

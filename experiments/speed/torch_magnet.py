"""The `paper` preset's MAGNET in plain PyTorch, as a peer to time."""

import time
from collections.abc import Sequence

import numpy as np
import torch
from torch import nn

from magnet_tf.model import MagnetHead


def _copy(weight: object) -> nn.Parameter:
    return nn.Parameter(torch.tensor(np.asarray(weight)))


class TorchMagnet(nn.Module):
    """Starts with the weights of `head`.

    Its LSTM reads padding like any token. That is PyTorch's fastest path on a CPU, and equals
    ours on batches without padding.
    """

    def __init__(self, head: MagnetHead) -> None:
        super().__init__()
        self.vectors = torch.tensor(head.graph.vectors.numpy())
        self.adjacency = _copy(head.graph.adjacency)
        self.layers = nn.ModuleList(
            nn.ParameterList(map(_copy, (layer.kernel, layer.target, layer.source)))
            for layer in head.graph.stack
        )
        self.dropout = nn.Dropout(head.options.dropout)
        self.lstm = nn.LSTM(
            head.label_width, head.options.hidden_size, batch_first=True, bidirectional=True
        )
        weights = {}
        for end, ours in (
            ("", head.reader.forward_layer),
            ("_reverse", head.reader.backward_layer),
        ):
            kernel, recurrent, bias = map(torch.tensor, ours.get_weights())
            weights[f"weight_ih_l0{end}"], weights[f"weight_hh_l0{end}"] = kernel.T, recurrent.T
            weights[f"bias_ih_l0{end}"], weights[f"bias_hh_l0{end}"] = bias, 0 * bias
        self.lstm.load_state_dict(weights)

    def forward(self, states: torch.Tensor) -> torch.Tensor:
        labels = self.vectors
        for kernel, target, source in self.layers:
            projected = torch.einsum("nd,dku->knu", labels, kernel)
            scores = projected @ target[..., None] + (projected @ source[..., None]).mT
            labels = torch.tanh(((self.adjacency * scores.relu()) @ projected).mean(0))
        _, (final, _) = self.lstm(states)
        return self.dropout(torch.cat([*final], dim=1)) @ labels.T


def epoch_seconds(
    head: MagnetHead, states: Sequence[torch.Tensor], marks: np.ndarray, batches: list[np.ndarray]
) -> float:
    """One epoch over states that are already in memory, after one step of warm-up."""
    model = TorchMagnet(head)
    optimizer = torch.optim.Adam(model.parameters(), head.options.learning_rate)

    def step(rows: np.ndarray) -> None:
        padded = nn.utils.rnn.pad_sequence([states[row] for row in rows], batch_first=True)
        loss = nn.functional.binary_cross_entropy_with_logits(
            model(padded.float()), torch.tensor(marks[rows]), reduction="sum"
        )
        optimizer.zero_grad()
        (loss / len(rows)).backward()
        nn.utils.clip_grad_norm_(model.parameters(), head.options.clip_norm)
        optimizer.step()

    step(batches[0])
    started = time.perf_counter()
    for rows in batches:
        step(rows)
    return time.perf_counter() - started

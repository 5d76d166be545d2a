"""Applies a module to each example alone, with a draw of the weights for each."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import torch
from torch import Tensor, nn
from torch.func import functional_call

from .._core import InputError
from ._draws import Gaussian, WeightDraw
from ._state import forgetting

_VALUES_AT_ONCE = 2**23  # Drawn weights in memory, over all examples of a call.


def place_for(module: nn.Module, tensors: Sequence[Tensor]) -> list[Tensor]:
    """The tensors on the module's device, with real numbers in its precision."""
    like = next(p for p in module.parameters() if p.is_floating_point())
    return [t.to(like.device, like.dtype if t.is_floating_point() else None) for t in tensors]


def outputs_of(result: Any) -> Tensor:
    outputs = getattr(result, "logits", result)
    if not isinstance(outputs, Tensor):
        raise InputError(
            f"the module returns a {type(result).__name__}. Wrap it in one that returns a tensor"
        )
    return outputs


def call_with(module: nn.Module, draw: WeightDraw, inputs: Sequence[Tensor]) -> Tensor:
    with forgetting(module), draw:
        return outputs_of(functional_call(module, draw.weights, tuple(inputs)))


class Predictor:
    """No example can reach another's output, since the module only ever sees batches of one.

    ``torch.vmap`` makes that about as fast as one batch. A module that it cannot handle, such as
    one that branches on its input, goes through a loop. ``example`` is a batch to find out with.
    """

    def __init__(
        self,
        module: nn.Module,
        laws: Mapping[str, Gaussian],
        example: Sequence[Tensor],
        generator: torch.Generator | None = None,
    ) -> None:
        self._module = module
        self._laws = laws
        self._generator = generator
        self._values_drawn = 0
        self._examples_at_once = 2
        first = [column[:2] for column in place_for(module, example)]
        try:
            self._one(*(column[0] for column in first))
        except RuntimeError:  # Compiled code may use a weight where no draw can follow it.
            self._laws = {name: replace(law, is_lazy=False) for name, law in laws.items()}
            self._one(*(column[0] for column in first))
        try:
            self._vectorised(first)
            self._examples_at_once = max(1, _VALUES_AT_ONCE // max(1, self._values_drawn))
        except RuntimeError:
            self._examples_at_once = 1

    def __call__(self, inputs: Sequence[Tensor]) -> Tensor:
        inputs = place_for(self._module, inputs)
        if self._examples_at_once == 1:
            return torch.stack([self._one(*example) for example in zip(*inputs, strict=True)])
        return self._vectorised(inputs)

    def _vectorised(self, inputs: Sequence[Tensor]) -> Tensor:
        each = torch.vmap(self._one, randomness="different")
        chunks = zip(*(column.split(self._examples_at_once) for column in inputs), strict=True)
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "There is a performance drop")
            return torch.cat([each(*chunk) for chunk in chunks])

    def _one(self, *example: Tensor) -> Tensor:
        draw = WeightDraw(self._laws, self._generator)
        # Copies, since a module may overwrite its input and the example is used again.
        outputs = call_with(self._module, draw, [column[None].clone() for column in example])
        self._values_drawn = draw.values_drawn
        return outputs.squeeze(0)  # Unless the module has squeezed it already.

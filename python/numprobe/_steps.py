"""The steps of a probe, each by itself."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from . import _native
from ._data import given, to_json, warn
from ._types import Answer, Data, ItemScore, Mention, Place, ReadOptions, Refusal, Scored, Variant

if TYPE_CHECKING:
    from typing_extensions import Unpack


class Perturbed(list[Variant]):
    """The items that were kept, as `numprobe perturb` writes them. `refused` has the others, with reasons."""

    def __init__(self, kept: Iterable[Variant] = (), refused: Iterable[Refusal] = ()) -> None:
        super().__init__(kept)
        self.refused = list(refused)


def numbers(text: str) -> list[Mention]:
    """The numbers in `text`, each with its `start`, `end`, `text`, `kind` and decimal `value`."""
    mentions: list[Mention] = json.loads(_native.numbers(text))
    return mentions


def encode(text: str, form: str) -> str:
    """Rewrites the numbers of `text` in a surface form, such as `e-digit`."""
    return _native.encode(text, form)


def decode(text: str, form: str) -> str:
    """Rewrites the numbers of `form` in plain digits, and leaves a malformed one as it is."""
    return _native.decode(text, form)


def perturb(
    data: Data,
    perturb: str,
    *,
    gold: str = "derived",
    seed: int = 0,
    form: str = "original",
    repeats: int = 1,
    only_moved: bool = False,
    keep_columns: bool = False,
    **reading: Unpack[ReadOptions],
) -> Perturbed:
    """Changes the numbers of `data`, and works out the new answers.

    `data` is a path, a dataset's name, an iterable of dicts, one dict, or a dict of columns. `perturb`
    is `none`, `add:N`, `factor:N`, `resample`, `digits:+K`, `names` or `distract`, or several with commas
    between. An item's draws depend on that item and the options alone, so the data may be cut into batches.
    """
    options = {"gold": gold, "seed": seed, "form": form, "repeats": repeats}
    options |= {"only_moved": only_moved, "keep_columns": keep_columns}
    perturbed, warnings = _native.perturb(given(data, reading), perturb, options)
    warn(warnings)
    return Perturbed(**json.loads(perturbed))


def score(
    data: Data,
    predictions: Place | Mapping[Any, Answer | None],
    *,
    metric: str = "auto",
    form: str | None = None,
    per_item: bool = False,
    **reading: Unpack[ReadOptions],
) -> Scored:
    """Scores `predictions`, which is a file, or maps each id to a string, a number or a list of spans.

    It returns `count`, `em`, `f1` and `by_type`, in percent, and with `per_item` a list under that
    key. `metric` is `official` for DROP's, `exact` or `strict`; by default `exact` for what `perturb`
    wrote, and else `official`. `form` decodes the predictions first.
    """
    answers: str | dict[str, str]
    if isinstance(predictions, Mapping):
        answers = {str(key): to_json(answer) for key, answer in predictions.items()}
    elif isinstance(predictions, str | os.PathLike):
        answers = os.fspath(predictions)
    else:
        raise TypeError(f"predictions must be a path or a dict from id to answer, not {type(predictions).__name__}")
    text, warnings = _native.score(given(data, reading), answers, metric, form)
    warn(warnings)
    parts: tuple[Scored, list[ItemScore]] = json.loads(text)
    scored, items = parts
    if per_item:
        scored["per_item"] = items
    return scored

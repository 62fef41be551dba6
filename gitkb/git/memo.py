"""Works an answer out once for each state of a repository, so that one operation sees one state and pays once."""

from collections.abc import Callable, Hashable
from functools import wraps
from typing import Concatenate, ParamSpec, Protocol, TypeVar, cast

# Answers by the function that gave them and its arguments.
Memo = dict[Hashable, object]


class HasMemo(Protocol):
    """A repository, or a project, which shares its repository's memo."""

    memo: Memo


Owner = TypeVar("Owner", bound=HasMemo)
P = ParamSpec("P")
T = TypeVar("T")


def once_per_state(function: Callable[Concatenate[Owner, P], T]) -> Callable[Concatenate[Owner, P], T]:
    """Keeps the function's answers until `Repository.forget`. Arguments after the first must be hashable."""

    @wraps(function)
    def memoised(owner: Owner, /, *args: P.args, **kwargs: P.kwargs) -> T:
        key = (function, args, *kwargs.items())
        if key not in owner.memo:
            owner.memo[key] = function(owner, *args, **kwargs)
        return cast(T, owner.memo[key])

    return memoised

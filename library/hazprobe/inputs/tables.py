"""What a request may say about an uploaded table."""

from typing import Annotated, Any

from pydantic import Field, StrictBool, ValidatorFunctionWrapHandler, WrapValidator

from hazprobe.schema import Label, Model, Number

Match = StrictBool | Number | Annotated[str, Field(max_length=500)]


def _one_message(given: Any, check: ValidatorFunctionWrapHandler) -> Any:
    try:
        return check(given)
    except ValueError:
        raise ValueError("must be a text, a number or a list of them") from None


Matches = Annotated[
    Match | Annotated[list[Match], Field(min_length=1, max_length=1000)], WrapValidator(_one_message)
]


class TableOptions(Model):
    """How to read a file that is not plain as it stands."""

    columns: dict[Label, Label] = {}
    """The header of each field that has another name there, such as `{"value": "PGA_RotD50"}`."""
    where: dict[Label, Matches] = {}
    """Keep the rows that match in every one of these columns: a value, a list, or a pattern such as `2*`."""
    ignore: list[Label] = []
    """Columns that have no bearing. The file is read as if it lacked them."""


Tables = Annotated[
    dict[str, TableOptions],
    Field(description="By the name of a file part, how to read it: `columns`, `where` and `ignore`."),
]

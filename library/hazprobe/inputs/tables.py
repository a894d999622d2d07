"""What a request may say about an uploaded table."""

from typing import Annotated, Any

from pydantic import Field, StrictBool, ValidatorFunctionWrapHandler, WrapValidator

from hazprobe.inputs.notations import TEXT, Notation, pairs
from hazprobe.inputs.options import Fold, Option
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


def _read_matches(text: str) -> str | list[str]:
    matches = ["" if each.strip() == '""' else each.strip() for each in text.split(";") if each.strip()]
    return matches[0] if len(matches) == 1 else matches


def _write_matches(given: Any) -> str:
    return "; ".join(str(each) or '""' for each in (given if isinstance(given, list) else [given]))


class TableOptions(Model):
    """How to read a file that is not plain as it stands."""

    columns: Annotated[
        dict[Label, Label],
        *Option(
            "The header of each field that has another name in the file.",
            "FIELD=HEADER",
            label="Column names",
            notation=pairs(TEXT, "value = PGA_RotD50"),
            typing="Type them as value = PGA_RotD50.",
            fold=Fold.TABLES,
        ),
    ] = {}
    where: Annotated[
        dict[Label, Matches],
        *Option(
            "Keep the rows that match in every one of these columns.",
            "HEADER=VALUE",
            label="Rows to keep",
            notation=pairs(Notation(_read_matches, _write_matches), "Location = 20"),
            typing="Type them as Location = 2*, with semicolons between several values.",
            more="Each has a value, a list, or a pattern such as `2*`.",
            unset="all",
            fold=Fold.TABLES,
        ),
    ] = {}
    ignore: Annotated[
        list[Label],
        *Option(
            "Columns that have no bearing. The file is read as if it lacked them.",
            "HEADER",
            label="Columns to ignore",
            notation=TEXT,
            fold=Fold.TABLES,
        ),
    ] = []


Tables = Annotated[
    dict[str, TableOptions],
    Field(description="By the name of a file part, how to read it: `columns`, `where` and `ignore`."),
]

"""The parts into which a job is cut, and the arrays that travel in their JSON."""

from typing import Literal, NamedTuple, Self

import numpy as np
from pydantic import ConfigDict

from hazprobe.arrays import Floats
from hazprobe.schema import Model

Precision = Literal["<f8", "<f4"]


class Part(NamedTuple):
    """One of a job's parts. Their total is the stored one, which another release may have planned."""

    number: int
    total: int

    def share(self, size: int) -> range:
        """This part's run of `size` things.

        >>> [Part(number, 3).share(10) for number in range(3)]
        [range(0, 3), range(3, 6), range(6, 10)]
        """
        return range(size * self.number // self.total, size * (self.number + 1) // self.total)


class PackedArray(Model):
    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")

    shape: list[int]
    dtype: Precision
    data: bytes

    @classmethod
    def of(cls, values: Floats, dtype: Precision = "<f8") -> Self:
        return cls(shape=list(values.shape), dtype=dtype, data=values.astype(dtype, copy=False).tobytes())

    def array(self) -> Floats:
        return np.frombuffer(self.data, self.dtype).reshape(self.shape).astype(np.float64, copy=False)

from dataclasses import dataclass
from importlib.util import find_spec


@dataclass(frozen=True)
class Extra:
    """An optional part of the package."""

    name: str
    module: str

    def installed(self) -> bool:
        return find_spec(self.module) is not None

    def advice(self) -> str:
        return f"It needs restyle's extra `{self.name}`: run `pip install {self.module}`."

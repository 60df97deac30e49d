"""One module for each command. `register` adds its parser, whose `command` runs it."""

from argparse import ArgumentParser
from typing import Callable

AddParser = Callable[..., ArgumentParser]

"""Notebooks are compared strictly with what they store. A chart's digest stands in for its Vega."""

import os

import pytest

os.environ["TQDM_DISABLE"] = "1"  # a slow machine would otherwise add a progress bar to an output


def pytest_collectstart(collector: pytest.Collector) -> None:
    if hasattr(collector, "skip_compare"):
        collector.skip_compare += ("application/vnd.vega.v5+json",)

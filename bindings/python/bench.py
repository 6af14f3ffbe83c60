"""Prints the best time of a render, in milliseconds: python bench.py TRANSCRIPT RUNS"""

import sys
import timeit

import snapctx


def render() -> object:
    return snapctx.render(sys.argv[1], model="claude-fable-5-2").frames


print(min(timeit.repeat(render, number=1, repeat=int(sys.argv[2]))) * 1e3)

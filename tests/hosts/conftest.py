from tests.toy.fixtures import *  # noqa: F403

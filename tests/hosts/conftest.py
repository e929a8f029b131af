from tests.stand_in.fixtures import *  # noqa: F403
from tests.toy.fixtures import *  # noqa: F403

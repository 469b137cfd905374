"""Imported for its effect by a process that will fork: work done once, and shared by each child."""

import gc

from hedgemeter.elicitation.builders.menu import recipes
from hedgemeter.elicitation.options import DEFAULT_BATCH_SIZE

recipes(DEFAULT_BATCH_SIZE)
# The collector would otherwise touch, and so copy, every page that a child inherits.
gc.freeze()

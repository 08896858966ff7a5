"""The parts of the sample generator: one bank, and one module for each entity's feeds.

Each module seeds a random generator of its own, so changing one entity's feeds leaves the
others' bytes alone.
"""

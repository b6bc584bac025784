"""Tends the garden.

>>> import garden
>>> garden.sow("pea")
"""
import garden

garden.set_option(watering="ON")
garden.sow("bean")
garden.tools.Spade(2)
garden.dig(1, depth=2)
garden.feed(1)
garden.rain(1, 2)
garden.soak(next_bed())
garden.open_gate()
garden.tools.Hoe(3).pull()
garden.prune(1, hard=True)

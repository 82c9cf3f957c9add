from gardenpath.stimuli import Stimuli, read_stimuli, regions_of, word_table

__all__ = ["Stimuli", "read_stimuli", "regions_of", "word_table"]

"""All that is particular to English: tokens, tags, frames and word lists."""

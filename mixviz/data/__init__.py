"""Where points come from: generators, samples, tables and their preparation."""

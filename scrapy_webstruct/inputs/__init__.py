"""What users give us: lists of sites, exclusions, saved pages and WARC files. Private."""

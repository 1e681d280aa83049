"""Scrapy's components: add-on, extension, middlewares and pipelines."""

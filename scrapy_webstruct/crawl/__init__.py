"""All that knows Scrapy. Private, but for the components that the package exports."""

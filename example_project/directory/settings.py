"""An ordinary Scrapy project's settings. ADDONS is the only line that contacts need."""

BOT_NAME = "directory"
SPIDER_MODULES = ["directory.spiders"]

ADDONS = {"scrapy_webstruct.Addon": 500}

ROBOTSTXT_OBEY = True
USER_AGENT = "directory (an example of scrapy-webstruct)"
AUTOTHROTTLE_ENABLED = True
AUTOTHROTTLE_START_DELAY = 0.25
TELNETCONSOLE_ENABLED = False
FEED_EXPORT_ENCODING = "utf-8"
LOG_LEVEL = "INFO"

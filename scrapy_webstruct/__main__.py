from scrapy_webstruct.cli import main

if __name__ == "__main__":
    main()

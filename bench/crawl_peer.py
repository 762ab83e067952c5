"""Scrapy with trafilatura, for crawl_speed: `python crawl_peer.py SEED FOLDER PATTERN`."""

import hashlib
import sys
from pathlib import Path
from urllib.parse import urlsplit

import scrapy
import trafilatura
from scrapy.crawler import CrawlerProcess
from scrapy.linkextractors import LinkExtractor

SEED, FOLDER = sys.argv[1], Path(sys.argv[2])
SETTINGS = {
    "TELNETCONSOLE_ENABLED": False,
    "HTTPPROXY_ENABLED": False,
    "LOG_LEVEL": "ERROR",
    "ROBOTSTXT_OBEY": True,
    "DOWNLOAD_DELAY": 0,
    "CONCURRENT_REQUESTS_PER_DOMAIN": 8,
    "DEPTH_LIMIT": 2,
}


class Docs(scrapy.Spider):
    name = "docs"
    start_urls = (SEED,)
    allowed_domains = (urlsplit(SEED).hostname,)
    links = LinkExtractor(allow=sys.argv[3])

    def parse(self, response):
        markdown = trafilatura.extract(
            response.text, url=response.url, output_format="markdown", include_links=True
        )
        name = hashlib.sha256(response.url.encode()).hexdigest()
        (FOLDER / f"{name}.md").write_text(markdown or "")
        yield from response.follow_all(self.links.extract_links(response))


FOLDER.mkdir()
process = CrawlerProcess(SETTINGS)
process.crawl(Docs)
process.start()

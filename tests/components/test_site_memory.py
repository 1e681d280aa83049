from scrapy_webstruct.components import site_memory
from scrapy_webstruct.components.site_memory import SiteMemory


def test_each_site_has_marks_of_its_own():
    memory = SiteMemory()
    memory.add("https://www.birch.test/", {1, 2**64 - 1})
    memory.add("https://sites.google.com/view/oak/home", {2})
    assert set(memory.marks("http://birch.test/shop")) == {1, 2**64 - 1}
    assert set(memory.marks("https://sites.google.com/view/oak/shop")) == {2}
    assert not memory.marks("https://sites.google.com/view/elm/home")
    assert not memory.marks("https://birch.test:8080/")


def test_a_large_site_forgets_its_oldest_marks():
    memory = SiteMemory()
    for mark in range(5000):
        memory.add("https://birch.test/", {mark})
    assert list(memory.marks("https://birch.test/")) == list(range(3000, 5000))


def test_the_sites_that_were_longest_unseen_are_forgotten(monkeypatch):
    monkeypatch.setattr(site_memory, "_MARKS", 30)
    monkeypatch.setattr(site_memory, "_SITES", 5)
    urls = [f"https://firm{number}.test/" for number in range(20)]
    for size, kept in [(10, [urls[0], *urls[-2:]]), (0, [urls[0], *urls[-4:]])]:
        memory = SiteMemory()
        for url in urls:
            memory.add(url, {0, *range(size)})
            memory.add(urls[0], {0})
        assert [url for url in urls if memory.marks(url)] == kept

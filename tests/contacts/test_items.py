import pandas

from scrapy_webstruct import Contact


def test_the_repr_is_short():
    contact = Contact("Oak Ltd", emails=[f"{name}@oak.test" for name in "abcd"], evidence=[{}] * 99)
    assert repr(contact) == (
        "Contact(organization='Oak Ltd', emails=['a@oak.test', 'b@oak.test', 'c@oak.test', ...])"
    )


def test_rows_pass_through_parquet(tmp_path):
    full = Contact(social={"xing": ["https://xing.test/oak"]}, ids={"vat": ["DE123456788"]})
    for contacts in ([Contact()], [Contact(), full]):
        pandas.DataFrame(it.as_row() for it in contacts).to_parquet(tmp_path / "a.parquet")
    row = pandas.read_parquet(tmp_path / "a.parquet").iloc[1]
    assert [*row["social"], *row["ids"]] == ["https://xing.test/oak", "vat:DE123456788"]

"""Filtering and comparing the items that we emit."""

import hashlib
import json
from dataclasses import fields, replace
from typing import TypeAlias

from scrapy_webstruct.components.config import Config
from scrapy_webstruct.contacts.items import FIELD_OF_TYPE, Contact, EntityGroup, Result

Record: TypeAlias = Contact | EntityGroup

FINGERPRINT_BYTES = 16

_PROVENANCE = ("url", "site", "confidence", "evidence")
_VALUE_FIELDS = [each.name for each in fields(Contact) if each.name not in _PROVENANCE]


def records_of(result: Result) -> list[Record]:
    return [*result.contacts, *result.groups]


def filtered(record: Record, config: Config) -> Record | None:
    """What the settings leave of a record."""
    if record.confidence < config.min_confidence:
        return None
    kept = config.omissions.of_record(record) if config.omits else record
    if kept is None or not config.types:
        return kept
    if isinstance(kept, EntityGroup):
        return _group_with_types(kept, config.types)
    return _contact_with_types(kept, config.types)


def _contact_with_types(contact: Contact, types: frozenset[str]) -> Contact | None:
    kept = {field for type_, field in FIELD_OF_TYPE.items() if type_ in types}
    if "hours" in kept:
        kept.add("opening_hours")
    values = {name: getattr(contact, name) for name in kept}
    if not any(values.values()):
        return None
    evidence = [each for each in contact.evidence if each["field"] in kept]
    return Contact(
        **values,
        url=contact.url,
        site=contact.site,
        confidence=contact.confidence,
        evidence=evidence,
    )


def _group_with_types(group: EntityGroup, types: frozenset[str]) -> EntityGroup | None:
    entities = {type_: texts for type_, texts in group.entities.items() if type_ in types}
    evidence = [each for each in group.evidence if each["field"] in types]
    return replace(group, entities=entities, evidence=evidence) if entities else None


def fingerprint(record: Record, site: str | None) -> bytes:
    """Equal for records of one site with the same values, whatever page they are from."""
    if isinstance(record, EntityGroup):
        values = [record.entities]
    else:
        values = [getattr(record, name) for name in _VALUE_FIELDS]
    in_order = [sorted(value) if isinstance(value, list) else value for value in values]
    text = json.dumps([site, in_order], sort_keys=True, default=str)
    return hashlib.blake2b(text.encode(), digest_size=FINGERPRINT_BYTES).digest()

"""Exports requirements and confirmed links as ReqIF, for a requirements tool to import."""

import hashlib
import re
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any

import polars as pl
from lxml import etree

from tracegraph.cells import NOT_XML
from tracegraph.graph import Graph
from tracegraph.loaders.formats.containers import Element

_NAMESPACE = "http://www.omg.org/spec/ReqIF/20110401/reqif.xsd"
_OBJECT_FIELDS = {
    "id": "ReqIF.ForeignID",
    "title": "ReqIF.Name",
    "text": "ReqIF.Text",
    "type": "Type",
    "status": "Status",
}
_RELATION_FIELDS = {"decided_by": "Confirmed by", "decided_at": "Confirmed at", "reason": "Reason"}
_XML_ID = re.compile(r"[A-Za-z_][\w.-]*", re.ASCII)
Values = Mapping[str, Any]


def reqif_of(graph: Graph, project: str) -> bytes:
    """Return every requirement and its confirmed links. A relation points upward, as from code to its requirement."""
    links = graph["TRACES"].filter(origin="confirmed", source_label="Requirement")
    objects = {
        ("Requirement", row["id"]): row for row in graph["Requirement"].drop("embedding", strict=False).to_dicts()
    }
    for (label,), ends in links.filter(pl.col("target_label") != "Requirement").group_by("target_label"):
        for row in graph[str(label)].filter(pl.col("id").is_in(ends["target"].implode())).iter_rows(named=True):
            title = row.get("title") or row.get("qualified_name")
            objects[str(label), row["id"]] = {"id": row["id"], "title": title, "type": row.get("kind")}
    document = _Document(project, max([1, *(len(str(row.get(f))) for row in objects.values() for f in _OBJECT_FIELDS)]))
    keys: dict[tuple[str, str], str] = {}
    taken: set[str] = set()
    for (label, name), row in sorted(objects.items(), key=lambda each: (each[0][0] != "Requirement", each[0])):
        # A requirements tool recognises its own objects by their IDENTIFIER.
        own = row.get("reqif_id") or ""
        keys[label, name] = own if _XML_ID.fullmatch(own) and own not in taken else _key(project, label, name)
        taken.add(keys[label, name])
        document.add_object(keys[label, name], label, row)
    for link in links.iter_rows(named=True):
        document.add_relation(keys[link["target_label"], link["target"]], keys["Requirement", link["source"]], link)
    return etree.tostring(document.root, encoding="UTF-8", xml_declaration=True, pretty_print=True)


class _Document:
    def __init__(self, project: str, longest: int) -> None:
        self._project, self._now = project, datetime.now(UTC).isoformat(timespec="seconds")
        self._declared: set[str] = set()
        self._chapters: dict[str, Element] = {}
        self.root = etree.Element(f"{{{_NAMESPACE}}}REQ-IF", nsmap={None: _NAMESPACE})  # type: ignore[dict-item]
        header = _add(self.root, "THE-HEADER/REQ-IF-HEADER", {"IDENTIFIER": _key(project, "header")})
        about = {"CREATION-TIME": self._now, "REQ-IF-TOOL-ID": "Tracegraph", "REQ-IF-VERSION": "1.0"}
        for tag, text in (about | {"SOURCE-TOOL-ID": "Tracegraph", "TITLE": project}).items():
            _add(header, tag, text=text)
        content = _add(self.root, "CORE-CONTENT/REQ-IF-CONTENT")
        text_type = self._identified(_add(content, "DATATYPES"), "DATATYPE-DEFINITION-STRING", _key("text"), "Text")
        text_type.set("MAX-LENGTH", str(max(longest, 32_000)))
        self._types, self._objects, self._relations, self._specifications = (
            _add(content, tag) for tag in ("SPEC-TYPES", "SPEC-OBJECTS", "SPEC-RELATIONS", "SPECIFICATIONS")
        )

    def add_object(self, key: str, label: str, row: Values) -> None:
        self._typed(self._identified(self._objects, "SPEC-OBJECT", key), label, _OBJECT_FIELDS, row)
        name = f"Requirements, level {row['level']}" if row.get("level") else label
        if name not in self._chapters:
            specification = self._identified(self._specifications, "SPECIFICATION", _key(self._project, name), name)
            self._typed(specification, "Specification", {}, {})
            self._chapters[name] = _add(specification, "CHILDREN")
        _add(
            self._identified(self._chapters[name], "SPEC-HIERARCHY", _key("at", key)),
            "OBJECT/SPEC-OBJECT-REF",
            text=key,
        )

    def add_relation(self, source: str, target: str, link: Values) -> None:
        relation = self._identified(self._relations, "SPEC-RELATION", _key(source, target))
        self._typed(relation, link["kind"], _RELATION_FIELDS, link)
        _add(relation, "SOURCE/SPEC-OBJECT-REF", text=source)
        _add(relation, "TARGET/SPEC-OBJECT-REF", text=target)

    def _typed(self, element: Element, name: str, fields: Mapping[str, str], row: Values) -> None:
        """Give the element its values and its type, and declare the type on its first use."""
        tag = f"{etree.QName(element).localname}-TYPE"
        if (key := _key(tag, name)) not in self._declared:
            self._declared.add(key)
            attributes = _add(self._identified(self._types, tag, key, name), "SPEC-ATTRIBUTES")
            for field, shown in fields.items():
                definition = self._identified(attributes, "ATTRIBUTE-DEFINITION-STRING", _key(key, field), shown)
                _add(definition, "TYPE/DATATYPE-DEFINITION-STRING-REF", text=_key("text"))
        values = _add(element, "VALUES")
        for field in filter(row.get, fields):
            value = _add(values, "ATTRIBUTE-VALUE-STRING", {"THE-VALUE": str(row[field])})
            _add(value, "DEFINITION/ATTRIBUTE-DEFINITION-STRING-REF", text=_key(key, field))
        _add(element, f"TYPE/{tag}-REF", text=key)

    def _identified(self, parent: Element, tag: str, key: str, name: str | None = None) -> Element:
        return _add(parent, tag, {"IDENTIFIER": key, "LAST-CHANGE": self._now} | ({"LONG-NAME": name} if name else {}))


def _add(parent: Element, path: str, attributes: Mapping[str, str] | None = None, text: str | None = None) -> Element:
    for tag in path.split("/"):
        parent = etree.SubElement(parent, f"{{{_NAMESPACE}}}{tag}")
    for name, value in (attributes or {}).items():
        parent.set(name, NOT_XML.sub("", value))
    parent.text = text and NOT_XML.sub("", text)
    return parent


def _key(*parts: str) -> str:
    """Return an identifier that is the same in every export, so that a second import updates and adds no copies."""
    return "tracegraph-" + hashlib.sha256("\0".join(parts).encode()).hexdigest()[:24]

// The tables of sites and of contacts, and the queues of sites and of pages.
// The server sends one screen at a time.

import { get } from "./api.js";
import { STATUSES, fillChart, statusBadge, statusChart } from "./charts.js";
import { button, count, fill, h, meter, notice, plural, route, shortUrl } from "./dom.js";
import { offerRows } from "./exports.js";
import { TITLES, stateBadge } from "./titles.js";

// "own" stands for the list's first columns, and "more" for the rest of them.
const TABLES = {
  sites: {
    noun: "row",
    columns: ["site", "own", "status", "confidence", "organization", "email", "phone", "street", "city", "postcode", "country", "opening_hours", "more"],
    empty: ["No sites", "This job lists no sites yet."],
  },
  contacts: {
    noun: "contact",
    columns: ["site", "organization", "person", "job_title", "department", "email", "phone", "street", "city", "other", "confidence", "own", "more"],
    empty: ["No contacts", "No page gave a record. Open a site to enter its details."],
  },
  queue: {
    noun: "site",
    columns: ["site", "own", "organization", "cell", "value", "confidence", "state"],
    empty: ["No sites", "This job has no finished site yet."],
    defaults: { status: "open", sort: "confidence" },
    tabs: { open: "To check", empty: "Without details", accepted: "Accepted" },
  },
  pages: {
    noun: "page",
    columns: ["url", "site", "confidence", "state"],
    empty: ["No pages", "The job kept no pages. Crawl without --no-pages and --no-people to check and teach them."],
    defaults: { status: "open", sort: "confidence" },
    tabs: { open: "To check", empty: "Without records", accepted: "Accepted" },
  },
};
const OWN_COLUMNS_FIRST = 2;
const CONFIDENCES = { "": "Any confidence", "0-0.6": "Below 0.6", "0-0.8": "Below 0.8", "0.8-1": "0.8 and above", "0.9-1": "0.9 and above" };
const TYPING_PAUSE = 120;
const INDEXING_PAUSE = 1500;

// Coming back to a table finds it as it was left.
const remembered = {};
const scrolled = new Map();

export async function showTable({ name, root, parameters, signal, fail, list }) {
  const table = TABLES[name];
  const fresh = { search: "", status: "", confidence: "", sort: "", descending: "", offset: 0, ...table.defaults };
  const query = (remembered[name] = { ...fresh, ...(Object.keys(parameters).length ? parameters : remembered[name]) });
  const [charts, tabs, content, footer] = [h("div.charts"), h("div.tabs"), h("div.rows"), h("footer")];
  const search = h("input", { type: "search", placeholder: "Search", "aria-label": "Search", value: query.search });
  const status = choice("Status", { "": "Any status", failed: "All that failed", ...STATUSES }, "status");
  const confidence = choice("Confidence", CONFIDENCES, "confidence");
  let timer, latest;

  function choice(label, options, key) {
    const onchange = (event) => change({ [key]: event.target.value });
    const entries = Object.entries(options).map(([value, text]) => h("option", { value }, text));
    return h("select", { onchange, "aria-label": label }, entries);
  }

  function change(values) {
    Object.assign(query, { offset: 0 }, values);
    load().then(() => content.scrollTo({ top: 0 }), fail);
  }

  async function load() {
    clearTimeout(timer);
    const [least, most] = (query.confidence || "0-1").split("-");
    const wanted = { table: name, ...query, least, most };
    const asked = (latest = get("rows", wanted));
    const found = await asked;
    if (asked !== latest || signal.aborted) return;
    history.replaceState(null, "", route(name, query));
    draw(found);
    const isFiltered = query.search || query.confidence || (!table.tabs && query.status);
    offerRows({ query: wanted, title: `The ${plural(found.total, table.noun)} shown`, isFiltered });
    if (found.indexing.running) timer = setTimeout(() => load().catch(fail), INDEXING_PAUSE);
  }

  function draw(found) {
    const focusable = () => [...root.querySelectorAll("a, button")];
    const focused = focusable().indexOf(document.activeElement);
    [status.value, confidence.value] = [query.status, query.confidence];
    if (table.tabs) fill(tabs, queueTabs(found));
    else {
      const statuses = name === "sites" && statusChart(found.statuses, query.status, (status) => change({ status }));
      fill(charts, statuses, fillChart(found.filled, found.total, TITLES));
    }
    fill(content, found.rows.length ? grid(found) : emptyState(found));
    fill(footer, pager(found));
    if (!root.contains(document.activeElement)) focusable()[focused]?.focus({ preventScroll: true });
  }

  function queueTabs({ statuses }) {
    return Object.entries(table.tabs).map(([status, title]) =>
      button([title, h("b", {}, count(statuses[status] ?? 0))], () => change({ status }), { "aria-pressed": query.status === status }),
    );
  }

  function grid({ rows, filled }) {
    const own = list.ownColumns.map((place) => `own:${place}`);
    const spread = { own: own.slice(0, OWN_COLUMNS_FIRST), more: own.slice(OWN_COLUMNS_FIRST), other: filled.other ? "other" : [] };
    const columns = table.columns.flatMap((column) => spread[column] ?? column);
    const headings = columns.map((column) => {
      const isSorted = query.sort === column;
      const sort = () => change({ sort: column, descending: isSorted && !query.descending ? "1" : "" });
      const order = isSorted && (query.descending ? "descending" : "ascending");
      return h("th", { "data-column": column, "aria-sort": order, title: column.startsWith("own:") && "A column of your list" }, button(TITLES[column] ?? ownTitle(list.header[column.slice(4)]), sort));
    });
    return h("table", { "data-table": name }, h("thead", {}, h("tr", {}, headings)), h("tbody", {}, rows.map((row) => tableRow(name, row, columns))));
  }

  function emptyState({ indexing, statuses }) {
    if (indexing.running) return notice("Reading the job…", "Rows appear as they are read.");
    if (query.search || query.confidence || (!table.tabs && query.status)) {
      const clear = () => ((search.value = ""), change(fresh));
      return notice("Nothing matches", "Try other words, or fewer filters.", button("Clear the filters", clear));
    }
    if (!table.tabs || !Object.keys(statuses).length) return notice(...table.empty);
    if (query.status === "accepted") return notice("Nothing accepted yet", `The ${table.noun}s that you accept are listed here.`);
    if (query.status === "empty") return notice(`No such ${table.noun}s`, `Every ${table.noun} has details, or has been accepted.`);
    return notice("All checked", `No ${table.noun} with details is waiting.`, h("a.button", { href: "#learning" }, "Retrain"));
  }

  function pager({ rows, total, page_size: size, indexing }) {
    const offset = Number(query.offset);
    const turn = (by) => () => change({ offset: Math.max(offset + by, 0) });
    return [
      h("span.total", { role: "status" }, total > size && `${count(offset + 1)}–${count(offset + rows.length)} of `, plural(total, table.noun)),
      indexing.running && h("span.muted", {}, `${indexing.title}: ${Math.floor(100 * indexing.share)}%`),
      indexing.error && h("span.problem", {}, indexing.error),
      total > size && [
        button("Previous", turn(-size), { disabled: !offset }),
        button("Next", turn(size), { disabled: offset + size >= total }),
      ],
    ];
  }

  function stepToRow(by) {
    const rows = [...content.querySelectorAll("tbody tr")];
    const place = rows.indexOf(document.activeElement.closest("tr")) + by;
    rows[Math.max(place, 0)]?.querySelector("a")?.focus();
  }

  search.addEventListener("input", () => {
    clearTimeout(timer);
    latest = null;
    timer = setTimeout(() => change({ search: search.value }), TYPING_PAUSE);
  });
  search.addEventListener("keydown", (event) => ["ArrowDown", "Enter"].includes(event.key) && (event.preventDefault(), stepToRow(1)));
  signal.addEventListener("abort", () => {
    clearTimeout(timer);
    scrolled.set(route(name, query), [content.scrollLeft, content.scrollTop]);
  });
  const filters = h("div.filters", {}, search, name === "sites" && status, confidence, tabs);
  fill(root, h("div.results", {}, charts, h("section.card.listing", {}, filters, content, footer)));
  await load();
  content.scrollTo(...(scrolled.get(route(name, query)) ?? [0, 0]));

  const keys = { "/": () => search.focus(), ArrowDown: () => stepToRow(1), ArrowUp: () => stepToRow(-1) };
  return (event) => keys[event.key] && (keys[event.key](), true);
}

// A list may have a "Phone" of its own.
const ownTitle = (heading) => (Object.values(TITLES).some((title) => title.toLowerCase() === heading.toLowerCase()) ? `${heading} (yours)` : heading);

function tableRow(table, row, columns) {
  const { site, url, number } = row;
  const canOpen = row.status !== "not_crawled";
  const target = (column) =>
    table === "pages" ? route("page", { site, url }) : route("site", { site, column, contact: table === "contacts" && String(number) });
  const link = (text, column) => h("a", { href: canOpen && target(column) }, text);
  const cell = (column) => {
    const value = row[column];
    if (column.startsWith("own:")) return row.own[column.slice(4)];
    if (column === "status") return [statusBadge(value), stateBadge(row.state)];
    if (column === "confidence") return meter(value);
    if (column === "state") return stateBadge(value);
    if (column === "cell") return TITLES[value];
    if (column === "site" || column === "url") return link(row.title ?? shortUrl(value));
    return value && link(value, { opening_hours: "hours", value: row.cell }[column] ?? column);
  };
  const td = (column) => h("td", { "data-column": column }, h("div", {}, cell(column)));
  // A site without details has room for the reason.
  if (table === "sites" && row.status !== "found" && row.confidence == null) {
    const [first, last] = [columns.indexOf("confidence"), columns.indexOf("opening_hours") + 1];
    const reason = h("td.muted", { colspan: last - first }, row.note);
    return h("tr", {}, columns.slice(0, first).map(td), reason, columns.slice(last).map(td));
  }
  return h("tr", {}, columns.map(td));
}

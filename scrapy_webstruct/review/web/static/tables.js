// The tables of sites and of contacts, and the queue of pages. The server sends one screen at a time.

import { get } from "./api.js";
import { STATUSES, fillChart, statusBadge, statusChart } from "./charts.js";
import { button, count, fill, h, meter, notice, plural, route, shortUrl } from "./dom.js";

const TITLES = {
  site: "Site", status: "Status", confidence: "Confidence", organization: "Organization",
  person: "Person", job_title: "Job title", department: "Department", email: "E-mail",
  phone: "Phone", street: "Street", city: "City", postcode: "Postcode", country: "Country",
  opening_hours: "Hours", other: "Own types", url: "Page", note: "State",
};
const TABLES = {
  sites: {
    noun: "site",
    columns: ["site", "status", "organization", "email", "phone", "street", "city", "postcode", "country", "opening_hours", "confidence"],
    empty: ["No sites", "This job lists no sites yet."],
  },
  contacts: {
    noun: "contact",
    columns: ["site", "organization", "person", "job_title", "department", "email", "phone", "street", "city", "other", "confidence"],
    empty: ["No contacts", "No page gave a record. You can label pages yourself in the queue."],
  },
  pages: {
    noun: "page",
    columns: ["url", "site", "note", "confidence"],
    empty: ["No pages", "The job kept no pages. Crawl without --no-pages and --no-people to check and correct them."],
    defaults: { status: "open", sort: "confidence" },
  },
};
const QUEUES = { open: "To check", empty: "Without records", corrected: "Corrected" };
const CONFIDENCES = { "": "Any confidence", "0-0.6": "Below 0.6", "0-0.8": "Below 0.8", "0.8-1": "0.8 and above", "0.9-1": "0.9 and above" };
const TYPING_PAUSE = 120;
const INDEXING_PAUSE = 1500;

// Coming back to a table finds it as it was left.
const remembered = {};

export async function showTable({ name, root, parameters, signal, fail }) {
  const table = TABLES[name];
  const fresh = { search: "", status: "", confidence: "", sort: "", descending: "", offset: 0, ...table.defaults };
  const query = (remembered[name] = { ...fresh, ...(Object.keys(parameters).length ? parameters : remembered[name]) });
  const [charts, tabs, content, footer] = [h("div.charts"), h("div.tabs"), h("div.rows"), h("footer")];
  const search = h("input", { type: "search", placeholder: `Search ${table.noun}s`, "aria-label": "Search", value: query.search });
  const status = choice("Status", { "": "Any status", ...STATUSES }, "status");
  const confidence = choice("Confidence", CONFIDENCES, "confidence");
  let timer, latest;

  function choice(label, options, key) {
    const onchange = (event) => change({ [key]: event.target.value });
    const entries = Object.entries(options).map(([value, text]) => h("option", { value }, text));
    return h("select", { onchange, "aria-label": label }, entries);
  }

  function change(values) {
    Object.assign(query, { offset: 0 }, values);
    load().catch(fail);
  }

  async function load() {
    clearTimeout(timer);
    const [least, most] = (query.confidence || "0-1").split("-");
    const asked = (latest = get("rows", { table: name, ...query, least, most }));
    const found = await asked;
    if (asked !== latest || signal.aborted) return;
    history.replaceState(null, "", route(name, query));
    draw(found);
    if (found.indexing.running) timer = setTimeout(() => load().catch(fail), INDEXING_PAUSE);
  }

  function draw(found) {
    const focusable = () => [...root.querySelectorAll("a, button")];
    const focused = focusable().indexOf(document.activeElement);
    [status.value, confidence.value] = [query.status, query.confidence];
    if (name === "pages") fill(tabs, queueTabs(found));
    else {
      const statuses = name === "sites" && statusChart(found.statuses, query.status, (status) => change({ status }));
      fill(charts, statuses, fillChart(found.filled, found.total, TITLES));
    }
    fill(content, found.rows.length ? grid(found) : emptyState(found));
    fill(footer, pager(found));
    if (!root.contains(document.activeElement)) focusable()[focused]?.focus({ preventScroll: true });
  }

  function queueTabs({ statuses }) {
    return Object.entries(QUEUES).map(([status, title]) =>
      button([title, h("b", {}, count(statuses[status] ?? 0))], () => change({ status }), { "aria-pressed": query.status === status }),
    );
  }

  function grid({ rows, filled }) {
    const isShown = { other: filled.other, note: query.status === "corrected" };
    const columns = table.columns.filter((column) => isShown[column] ?? true);
    const headings = columns.map((column) => {
      const isSorted = query.sort === column;
      const sort = () => change({ sort: column, descending: isSorted && !query.descending ? "1" : "" });
      const order = isSorted && (query.descending ? "descending" : "ascending");
      return h("th", { "data-column": column, "aria-sort": order }, button(TITLES[column], sort));
    });
    return h("table", { "data-table": name }, h("thead", {}, h("tr", {}, headings)), h("tbody", {}, rows.map((row) => tableRow(row, columns))));
  }

  function emptyState({ indexing, statuses }) {
    if (indexing.running) return notice("Reading the job…", "Rows appear as they are read.");
    if (query.search || query.confidence || (name !== "pages" && query.status)) {
      const clear = () => ((search.value = ""), change(fresh));
      return notice("Nothing matches", "Try other words, or fewer filters.", button("Clear the filters", clear));
    }
    if (name !== "pages" || !Object.keys(statuses).length) return notice(...table.empty);
    if (query.status === "corrected") return notice("Nothing corrected yet", "Pages that you edit or accept are listed here.");
    if (query.status === "empty") return notice("No such pages", "Every kept page gave a record, or has been corrected.");
    return notice("All checked", "No page with records is waiting.", h("a.button", { href: "#learning" }, "Retrain"));
  }

  function pager({ rows, total, page_size: size, indexing }) {
    const offset = Number(query.offset);
    const turn = (by) => () => (change({ offset: Math.max(offset + by, 0) }), content.scrollTo(0, 0));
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
  signal.addEventListener("abort", () => clearTimeout(timer));
  const filters = h("div.filters", {}, search, name === "sites" && status, confidence, tabs);
  fill(root, h("div.results", {}, charts, h("section.card.listing", {}, filters, content, footer)));
  await load();

  const keys = { "/": () => search.focus(), ArrowDown: () => stepToRow(1), ArrowUp: () => stepToRow(-1) };
  return (event) => keys[event.key] && (keys[event.key](), true);
}

function tableRow(row, columns) {
  const { site, url, person } = row;
  const canOpen = !["invalid_url", "not_crawled"].includes(row.status);
  const link = (text, more) => h("a", { href: canOpen && route("page", { site, url, ...more }), title: text }, text);
  const cell = (column) => {
    const value = row[column];
    if (column === "status") return statusBadge(value);
    if (column === "confidence") return meter(value);
    if (column === "note") return h("span.state", { "data-state": value }, value);
    if (column === "site" || column === "url") return link(shortUrl(value));
    return value && link(value, { column, value, person });
  };
  // A site without records has room for the reason.
  if (columns.includes("status") && row.status !== "found") {
    const reason = h("td.muted", { colspan: columns.length - 2, title: row.note }, row.note);
    return h("tr", {}, h("td", {}, cell("site")), h("td", {}, cell("status")), reason);
  }
  return h("tr", {}, columns.map((column) => h("td", {}, cell(column))));
}

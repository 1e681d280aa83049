// What columns and states are called on the screen.

import { h } from "./dom.js";

export const TITLES = {
  site: "Site", status: "Status", confidence: "Confidence", organization: "Organization",
  person: "Person", job_title: "Job title", department: "Department", email: "E-mail",
  phone: "Phone", street: "Street", city: "City", postcode: "Postcode", country: "Country",
  opening_hours: "Hours", hours: "Hours", other: "Own types", url: "Page", state: "State",
  cell: "Least sure cell", value: "Its value", person_email: "Their e-mail", vat_id: "VAT no.",
  linkedin: "LinkedIn", facebook: "Facebook", instagram: "Instagram", twitter: "X (Twitter)",
  youtube: "YouTube", contact_form_url: "Contact form", other_phones: "Other phones",
  other_emails: "Other e-mails", social: "All profiles",
};

export const stateBadge = (state, text = state) =>
  text && h("span.state", { "data-state": state, title: state === "changed" && "It has changed since you accepted it" }, text);

// The audit's table.
import { h } from "./dom.js";

/** @param {object} audit */
export function auditSection(audit) {
  return h("pre", {}, JSON.stringify(audit, null, 2));
}

import "../studio/live-text.js";
import "./entry-list.js";
import "./problems.js";
import "./helpers.js";

import assert from "node:assert/strict";
import { test } from "node:test";
import { format } from "../src/money.js";

test("cents are shown as dollars", () => {
  assert.equal(format(1350), "$13.50");
});

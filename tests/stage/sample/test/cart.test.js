import assert from "node:assert/strict";
import { test } from "node:test";
import { add, count, total } from "../src/cart.js";

const tea = { name: "Tea", price: 450 };

test("an empty cart costs nothing", () => {
  assert.equal(count([]), 0);
  assert.equal(total([]), 0);
});

test("the total follows the quantity", () => {
  assert.equal(total(add([], tea, 3)), 1350);
});

import { expect, test } from "@playwright/test";
import { createBlockReader } from "../../../ui/src/markdown/blocks";
import { safeAddress } from "../../../ui/src/markdown/links";

const DOCUMENT = [
  "Title\n=====",
  "Some *prose*,\r\non two lines.",
  "1. one\n\n2. two\n   - nested\n\n3. three",
  "```js\nconst a = 1;\n\nconst b = 2;\n```",
  "| A | B |\n|---|---|\n| 1 | 2 |",
  "> quoted\nlazily",
  "    indented\n\n    code",
  "<div>\nraw\n</div>",
  "The end.",
].join("\n\n");

for (const [name, text] of Object.entries({
  "every kind of block": DOCUMENT,
  "a link that is defined later": `See [the docs][docs].\n\n${DOCUMENT}\n\n[docs]: https://shop.example`,
})) {
  test(`${name} reads the same by characters as at once`, () => {
    const read = createBlockReader();
    for (let end = 0; end <= text.length; end += 1) {
      expect(read(text.slice(0, end))).toEqual(createBlockReader()(text.slice(0, end)));
    }
  });
}

test("closed blocks are not read again", () => {
  const read = createBlockReader();
  const closed = read(DOCUMENT).slice(0, -2);
  const later = read(`${DOCUMENT} And more.`);
  expect(closed).toHaveLength(7);
  for (const [index, block] of closed.entries()) expect(later[index]).toBe(block);
});

test("a text that was replaced is read from its start", () => {
  const read = createBlockReader();
  read(DOCUMENT);
  expect(read("Other")).toMatchObject([{ type: "paragraph", text: "Other" }]);
});

test("only absolute web and mail addresses become links", () => {
  const safe = ["https://shop.example/", "http://shop.example/", "mailto:orders@shop.example"];
  const others = [
    " JavaScript:alert(1)",
    "data:text/html,x",
    "file:///notes",
    "src/cart.js",
    "//shop.example",
    "#run=1",
  ];
  expect([...safe, ...others].filter(safeAddress)).toEqual(safe);
});

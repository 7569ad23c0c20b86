// The texts of a report, which it holds in compressed blocks.

import { patternOf } from "topoi/query.js";

export async function unpack(packed) {
  const binary = atob(packed);
  const bytes = new Uint8Array(binary.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = binary.charCodeAt(i);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).json();
}

export function packedTexts(blocks) {
  const opened = (block) => {
    block.records ??= unpack(block.packed);
    return block.records;
  };

  async function record(row) {
    const block = blocks.findLast(({ first }) => first <= row);
    const { texts, fields } = await opened(block);
    return { text: texts[row - block.first], fields: fields[row - block.first] };
  }

  async function search(phrases, place) {
    // The edges of words are slow to check, so only the texts that pass without them are.
    const loose = patternOf(phrases, { edges: false });
    const exact = patternOf(phrases);
    const rows = [];
    for (const [number, records] of (await Promise.all(blocks.map(opened))).entries()) {
      const texts = place === "fields" ? records.fields.map((values) => values.join("\n")) : records.texts;
      texts.forEach((text, offset) => {
        if (loose.test(text) && exact.test(text)) rows.push(blocks[number].first + offset);
      });
    }
    return rows;
  }

  return { read: (rows) => Promise.all(rows.map(record)), search };
}

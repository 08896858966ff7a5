import { expect, test, vi } from "vitest";
import { EditQueue } from "./edit-queue";

function slowQueue() {
  const calls: { edit: string; answer: (isTaken: boolean) => void }[] = [];
  const queue = new EditQueue<string>((edit) => new Promise((answer) => calls.push({ edit, answer })));
  const answer = async (position: number, isTaken: boolean) => {
    await vi.waitUntil(() => calls[position], { interval: 1 });
    calls[position]?.answer(isTaken);
  };
  return { queue, calls, answer };
}

test("an edit is pending at once, and is sent only after the one before it", async () => {
  const { queue, calls, answer } = slowQueue();
  const [first] = [queue.add("a"), queue.add("b")];
  expect(queue.pending()).toEqual(["a", "b"]);
  await vi.waitUntil(() => calls[0]);
  expect(calls.map(({ edit }) => edit)).toEqual(["a"]);
  await Promise.all([first, answer(0, true), answer(1, true)]);
  expect(await queue.drained()).toBe(true);
  expect(calls.map(({ edit }) => edit)).toEqual(["a", "b"]);
});

test("an answer clears only the edits that were taken before it was asked for", async () => {
  const { queue, answer } = slowQueue();
  await Promise.all([queue.add("a"), answer(0, true)]);
  const shown = queue.mark();
  await Promise.all([queue.add("b"), answer(1, true)]);
  shown();
  expect(queue.pending()).toEqual(["b"]);
});

test("a refused edit is dropped and reported once, and later ones go on", async () => {
  const { queue, answer } = slowQueue();
  void queue.add("a");
  void queue.add("b");
  const [wereTaken] = await Promise.all([queue.drained(), answer(0, false), answer(1, true)]);
  expect([wereTaken, queue.pending(), await queue.drained()]).toEqual([false, ["b"], true]);
});

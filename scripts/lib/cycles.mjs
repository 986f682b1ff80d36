// Finds files that import each other in a circle.

/** `imports` maps each file to the files that it imports. Gives a shortest circle through each file, as far as they differ. */
export function findCycles(imports) {
  const cycles = [];
  const reported = new Set();
  for (const start of [...imports.keys()].sort()) {
    const cycle = reported.has(start) ? undefined : shortestCycle(imports, start);
    if (!cycle) continue;
    cycles.push(cycle);
    for (const file of cycle) reported.add(file);
  }
  return cycles;
}

function shortestCycle(imports, start) {
  // A map's iterator also visits what is added on the way, which makes this a breadth-first search.
  const routes = new Map([[start, [start]]]);
  for (const [file, route] of routes) {
    for (const next of imports.get(file) ?? []) {
      if (next === start && file !== start) return [...route, start];
      if (!routes.has(next)) routes.set(next, [...route, next]);
    }
  }
  return undefined;
}

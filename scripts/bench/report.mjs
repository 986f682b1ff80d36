// The benchmark's table.

export const HEADING =
  '| Work | Without | With | Ratio (95% interval; pairs) | Target |\n| --- | --- | --- | --- | --- |';

/** Student's t for 95%, by degrees of freedom from 1. Later ones are rounded up to the last. */
const STUDENT = [12.71, 4.3, 3.18, 2.78, 2.57, 2.45, 2.36, 2.31, 2.26, 2.23, 2.2, 2.18, 2.16, 2.14, 2.13, 2.12, 2.11];

const sum = (values) => values.reduce((total, value) => total + value, 0);

export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

/** The medians of `name` on each side, and the geometric mean of each pair's ratio. */
export function row(work, pairs, name, unit, target = '') {
  const [without, ours] = [0, 1].map((side) => median(pairs.map((pair) => pair[side][name])).toFixed(0));
  const logs = pairs.map(([one, other]) => Math.log(other[name] / one[name]));
  const mean = sum(logs) / logs.length;
  const variance = sum(logs.map((each) => (each - mean) ** 2)) / (logs.length - 1);
  const margin = (STUDENT[logs.length - 2] ?? STUDENT.at(-1)) * Math.sqrt(variance / logs.length);
  const [ratio, low, high] = [mean, mean - margin, mean + margin].map((each) => Math.exp(each).toFixed(2));
  console.log(
    `| ${work} | ${without} ${unit} | ${ours} ${unit} | ${ratio}× (${low}–${high}; ${logs.length}) | ${target} |`,
  );
}

export function note(work, figure, target = '') {
  console.log(`| ${work} | | ${figure} | | ${target} |`);
}

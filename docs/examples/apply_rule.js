// Applies a Hedgemeter rule of version 1. It follows docs/integrating/rule-file.md step by step.
const sum = (values) => values.reduce((total, value) => total + value, 0);
const cheapest = (items, cost) =>
  items.map((item) => [item, cost(item)]).reduce((best, next) => (next[1] < best[1] ? next : best))[0];

function interpolate(points, x) {
  const next = points.findIndex(([from]) => from > x);
  if (next <= 0) return points.at(next)[1];
  const [[x0, y0], [x1, y1]] = [points[next - 1], points[next]];
  return y0 + ((y1 - y0) * (x - x0)) / (x1 - x0);
}

function calibrate({ smallest, temperature, biases, matrix, curve }, row) {
  const share = Math.max(0.999 - sum(row), 0) / row.filter((p) => p === 0).length;
  const logs = row.map((p) => Math.log(Math.max(p === 0 ? share : p, smallest)));
  const mixed = (c) => (matrix ? sum(matrix[c].map((weight, j) => weight * logs[j])) : 0);
  const scaled = curve ? [0, interpolate(curve, logs[1] - logs[0])] : logs.map((x) => x / temperature);
  const logits = scaled.map((x, c) => x + biases[c] + mixed(c));
  const highest = Math.max(...logits);
  const powers = logits.map((logit) => Math.exp(logit - highest));
  const total = sum(powers);
  return powers.map((power) => power / total);
}

function confusion({ miss, confusion, groups, within_group }, y, c) {
  if (y === c) return 0;
  return confusion?.[y]?.[c] ?? miss[y] * (groups && groups[y] === groups[c] ? within_group : 1);
}

// What the set costs if y is true, less its handling and its fees.
function error(costs, y, set, harm) {
  const { gravity, miss } = costs;
  if (gravity) {
    return confusion(costs, y, cheapest(set.length ? set : [...miss.keys()], (c) => -gravity[c]));
  }
  return harm * (set.length ? Math.min(...set.map((c) => confusion(costs, y, c))) : miss[y]);
}

function applyRule(rule, row) {
  const { version, classes, costs, rewards } = rule;
  if (version !== 1) throw new Error(`Unknown version of rule: ${version}`);
  if (row.length !== classes.length) throw new Error(`Give ${classes.length} probabilities`);
  const p = calibrate(rule.calibration, row);
  const all = [...classes.keys()];
  const stake = sum(all.map((y) => p[y] * costs.miss[y]));
  const fees = all.map((c) => {
    const alarm = (1 - p[c]) * (costs.alarm?.[c] ?? 0);
    const reward = rewards ? rewards.slope[c] * p[c] + rewards.fixed[c] : 0;
    const tieBreak = 1e-8 * (stake * (2 + c / (1000 * all.length)) - p[c] * costs.miss[c]);
    return alarm - reward + tieBreak;
  });
  const price = (set, harm) => {
    const groups = new Set(set.map((c) => costs.groups?.[c])).size;
    const further = Math.max(groups - 1, 0) * (costs.further_group ?? 0);
    const errors = sum(all.map((y) => p[y] * error(costs, y, set, harm)));
    return sum(set.map((c) => fees[c])) + further + errors;
  };

  const longest = Math.min(rule.max_set_size ?? all.length, all.length);
  let sets = [[]];
  if (all.length <= 8) {
    for (const c of all) sets = [...sets, ...sets.map((set) => [...set, c])];
  } else {
    while (sets.length <= longest) {
      const last = sets.at(-1);
      const longer = all.filter((c) => !last.includes(c)).map((c) => [...last, c]);
      sets.push(cheapest(longer, (set) => price(set, 1)));
    }
  }
  const allowed = sets.filter((set) => set.length <= longest && (set.length || rule.allow_empty));
  const expected = (set) => costs.handling[set.length] + price(set, costs.harm[set.length]);
  const best = cheapest(allowed, expected);
  return classes.filter((_, c) => best.includes(c));
}

module.exports = { applyRule };

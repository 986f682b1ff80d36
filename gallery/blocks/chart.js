/* global root, Chart */
root.innerHTML = '<div style="height: 190px"><canvas role="img" aria-label="Marsh lights seen each night"></canvas></div>';
Chart.defaults.borderColor = '#8883';
const ticks = { color: () => getComputedStyle(root).color };
const chart = new Chart(root.querySelector('canvas'), {
  type: 'line',
  data: {
    labels: ['Mon', 'Tue', 'Wed', 'Thu', 'Fri', 'Sat', 'Tonight'],
    datasets: [{ label: 'Marsh lights', data: [3, 5, 4, 11, 9, 22, 39], borderColor: '#e8922e', backgroundColor: '#e8922e33', fill: true, tension: 0.35 }],
  },
  options: { maintainAspectRatio: false, scales: { x: { ticks }, y: { ticks } }, plugins: { legend: { display: false } } },
});
addEventListener('themechange', () => chart.update());

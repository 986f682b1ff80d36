eventOn(getButtonEvent('Rest at the oars'), async () => {
  const latest = { type: 'message', message_id: 'latest' };
  const data = Mvu.getMvuData(latest);
  data.stat_data.vigour = Math.min(data.stat_data.vigour + 2, 10);
  await Mvu.replaceMvuData(data, latest);
});

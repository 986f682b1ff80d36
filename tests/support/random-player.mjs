// Plays the shop at random, and keeps its own count: what each swipe has added to the message before it.

import { gains } from './shop.mjs';

export async function playAtRandom(player, { seed, actions }) {
  const { tavern } = player;
  const random = (count) => Math.floor(((seed = (seed * 48_271) % 2_147_483_647) / 2_147_483_647) * count);
  const entry = (before, gain = 0) => ({ before, gain, more: 0, things: 0, days: Math.sign(gain) });
  const chat = [{ swipes: [entry(undefined)], swipe: 0 }];
  const at = (index) => chat.at(index).swipes[chat.at(index).swipe];
  const add = (gain, isUser) => chat.push({ swipes: [entry(at(-1), gain)], swipe: 0, isUser });
  const sum = (each, part) => (each ? part(each) + sum(each.before, part) : 0);
  const isAnswered = () => chat.length > 1 && !chat.at(-1).isUser;

  const turn = async (gain) => {
    await player.turn(gains(gain));
    add(0, true);
    add(gain);
  };
  const buy = async () => {
    await player.buy();
    at(-1).things++;
  };
  const deeds = {
    turn,
    buy,
    async failedTurn() {
      await player.turn('', { status: 500 });
      add(0, true);
    },
    async buyWhileStreaming(gain) {
      const reply = tavern.model.reply(gains(gain), { holdAt: 'Time' });
      await tavern.send('On.', { wait: false });
      await reply.held;
      add(0, true);
      await buy();
      reply.release();
      await tavern.idle();
      add(gain);
    },
    async swipe(gain) {
      if (!isAnswered()) return turn(gain);
      const last = chat.at(-1);
      if (last.swipe + 1 < last.swipes.length) await player.swipe('right');
      else {
        await player.generate(gains(gain), () => player.swipe('right'));
        last.swipes.push(entry(at(-2), gain));
      }
      last.swipe++;
    },
    async swipeBack() {
      if (chat.at(-1).swipe === 0) return buy();
      await player.swipe('left');
      chat.at(-1).swipe--;
    },
    async regenerate(gain) {
      if (!isAnswered()) return turn(gain);
      await player.generate(gains(gain), () => tavern.command('/regenerate'));
      chat.pop();
      add(gain);
    },
    async carryOn(gain) {
      if (!isAnswered()) return turn(gain);
      await player.generate(` ${gains(gain)}`, () => tavern.command('/continue'));
      at(-1).more += gain;
      at(-1).days++;
    },
    async edit(gain) {
      const index = random(chat.length);
      await player.edit(index, /'gold', \d+|\./, (found) => (found === '.' ? '..' : found));
      if (at(index).gain === 0) return;
      await player.edit(index, /'gold', \d+/, `'gold', ${gain}`);
      at(index).gain = gain;
    },
    async cut() {
      if (chat.length < 3) return buy();
      const index = 1 + random(chat.length - 1);
      await tavern.command(`/cut ${index}`);
      chat.splice(index, 1);
    },
    hide: () => tavern.command(`/hide ${random(Math.max(chat.length - 1, 1))}`),
    async reopen() {
      await tavern.idle();
      await tavern.page.evaluate(() => SillyTavern.getContext().reloadCurrentChat());
    },
  };
  const names = [...Object.keys(deeds), 'turn', 'buy', 'buy', 'edit'];
  const done = [];
  while (done.length < actions) {
    done.push(names[random(names.length)]);
    await deeds[done.at(-1)](1 + random(99));
    const things = sum(at(-1), (each) => each.things);
    const gold = 100 + sum(at(-1), (each) => each.gain + each.more) - 4 * things;
    await player.expect({ gold, things, day: sum(at(-1), (each) => each.days) }).catch((error) => {
      throw new Error(`After ${done.join(', ')}: ${error.message}`, { cause: error });
    });
  }
}

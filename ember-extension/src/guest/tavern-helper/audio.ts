// Tavern Helper's two players, for music and for ambient sound, as audio elements of this frame.

import { emitToCard } from './events';
import { subscribe } from './listeners';

interface Track {
  title: string;
  url: string;
}

type Given = Partial<Track> & Pick<Track, 'url'>;

/** Tells the card's other parts to fall silent on one of the two, so that a status bar's copies make no choir. */
const TAKEN = 'ember:audio';

class Player {
  list: Track[] = [];
  settings = { enabled: true, mode: 'repeat_all', muted: false, volume: 50 };
  current: Track | undefined;
  readonly element = new Audio();
  #isWanted = false;

  constructor(readonly type: string) {
    this.element.addEventListener('ended', () => this.#playNext());
    subscribe({ name: TAKEN, listener: (taken) => void (taken === type && this.pause()), once: false });
    // A browser may want a click before any sound.
    addEventListener('click', () => this.#isWanted && this.element.paused && this.#sound(), true);
  }

  play(track: Track): void {
    if (track.url !== this.current?.url) this.element.src = track.url;
    [this.current, this.#isWanted] = [track, true];
    this.#sound();
    emitToCard(TAKEN, [this.type]).catch(() => undefined);
  }

  pause(): void {
    this.#isWanted = false;
    this.element.pause();
  }

  set(settings: object): void {
    const { enabled, muted, volume } = Object.assign(this.settings, settings);
    this.settings.volume = Math.min(Math.max(Number(volume) || 0, 0), 100);
    Object.assign(this.element, { muted: muted || !enabled, volume: this.settings.volume / 100 });
  }

  #sound(): void {
    this.set({});
    // The reader is told of a recording that does not load.
    this.element.play().catch(() => undefined);
  }

  #playNext(): void {
    const { list, current, settings } = this;
    const after = list.findIndex(({ url }) => url === current?.url) + 1;
    const choices: Record<string, Track | undefined> = {
      repeat_one: current,
      repeat_all: list[after % list.length],
      shuffle: list[Math.floor(Math.random() * list.length)],
    };
    const next = choices[settings.mode];
    if (next) this.play(next);
    else this.pause();
  }
}

const players = new Map<string, Player>();

export const audioFunctions = {
  playAudio(type: string, given: Given): void {
    const [player, track] = [playerOf(type), titled(given)];
    const at = player.list.findIndex(({ title, url }) => title === track.title || url === track.url);
    player.list[at < 0 ? player.list.length : at] = track;
    player.play(track);
  },
  pauseAudio(type: string): void {
    playerOf(type).pause();
    emitToCard(TAKEN, [type]).catch(() => undefined);
  },
  getAudioList: (type: string) => structuredClone(playerOf(type).list),
  replaceAudioList: (type: string, list: Given[]) => void (playerOf(type).list = list.map(titled)),
  appendAudioList: (type: string, list: Given[]) => void playerOf(type).list.push(...list.map(titled)),
  getAudioSettings: (type: string) => ({ ...playerOf(type).settings }),
  setAudioSettings: (type: string, settings: object) => playerOf(type).set(settings),
  getCurrentAudio(type: string) {
    const { current, element } = playerOf(type);
    const progress = (element.currentTime / element.duration) * 100 || 0;
    return { src: current?.url ?? '', title: current?.title ?? '', playing: !element.paused, progress };
  },
};

function playerOf(type: string): Player {
  if (type !== 'bgm' && type !== 'ambient') throw new TypeError(`the kind of audio is 'bgm' or 'ambient', not ${type}`);
  const player = players.get(type) ?? new Player(type);
  players.set(type, player);
  return player;
}

function titled({ title, url }: Given): Track {
  return {
    title:
      title ||
      (url
        .split(/[?#]/)[0]
        ?.split('/')
        .at(-1)
        ?.replace(/\.\w+$/, '') ??
        url),
    url,
  };
}

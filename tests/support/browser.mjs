// A browser that can reach loopback and nothing else.

import { chromium, firefox } from 'playwright-core';

import { ensureBrowser } from '../../scripts/lib/setup.mjs';

/** SillyTavern as a phone sees it: under a name of the home network, which is not a secure context. */
export const LAN_HOST = 'tavern.lan';

const LOOPBACK_NAMES = [LAN_HOST, ...['com', 'net', 'org'].flatMap((top) => [`example.${top}`, `*.example.${top}`])];

/** What Playwright turns off. Chromium reads only the last such flag, so ours must repeat it. */
const PLAYWRIGHT_FEATURES =
  `AimEnabled AutoDeElevate AvoidCorsURLLoaderRestartOnRedirect AvoidUnnecessaryBeforeUnloadCheckSync
  BlockOriginHeaderModificationOnRedirect DestroyProfileOnBrowserClose DialMediaRouteProvider GlobalMediaControls
  HttpsUpgrades LensOverlay MediaRouter NetworkTimeServiceQuerying OptimizationHints PaintHolding
  ThirdPartyStoragePartitioning Translate`.split(/\s+/);
/** The address bar loads two pages of its own for each window, which is a fifth of the work of starting a test file. */
const DISABLED_FEATURES = [...PLAYWRIGHT_FEATURES, 'WebUIOmniboxPopup', 'WebUIOmniboxAimPopup'];

/** Fewer processes pass fewer messages. Apps keep the processes that they have in an ordinary browser. */
const THRIFTY = ['--in-process-gpu', '--enable-features=NetworkServiceInProcess2,CDPScreenshotNewSurface'];

export const isFirefox = process.env.EMBER_BROWSER === 'firefox';

const engine = isFirefox ? firefox : chromium;
const headless = process.env.EMBER_HEADED !== '1';

function launchOptions(args = []) {
  if (isFirefox) {
    // This channel drives an ordinary Firefox, over WebDriver BiDi.
    const firefoxUserPrefs = {
      'network.dns.forceResolve': '127.0.0.1',
      'network.proxy.type': 0,
      'media.peerconnection.ice.loopback': true,
      // Automation turns connection hints off, and people's browsers have them on.
      'network.http.speculative-parallel-limit': 20,
    };
    return { channel: 'moz-firefox', executablePath: ensureBrowser('firefox'), headless, firefoxUserPrefs };
  }
  const rules = [...LOOPBACK_NAMES.map((name) => `MAP ${name} 127.0.0.1`), 'MAP * ~NOTFOUND', 'EXCLUDE 127.0.0.1'];
  return {
    executablePath: ensureBrowser('chromium'),
    headless,
    args: [
      `--host-resolver-rules=${rules.join(',')}`,
      '--no-proxy-server',
      '--disable-gpu',
      '--disable-quic',
      `--disable-features=${DISABLED_FEATURES}`,
      ...args,
    ],
  };
}

export const launchBrowser = (args = []) => engine.launch(launchOptions([...THRIFTY, ...args]));

/** A context with an ordinary, temporary profile. Playwright's usual ones are private, and ignore connection hints. */
export const launchProfile = (args, context) =>
  engine.launchPersistentContext('', { ...launchOptions(args), ...context });

/** Calls `report` with each uncaught error of the page itself. Apps may throw what they like. */
export async function watchErrors(page, report) {
  const mark = 'Uncaught in the page: ';
  page.on('console', (message) => message.text().startsWith(mark) && report(message.text()));
  page.on('crash', () => report('The page crashed.'));
  await page.addInitScript((mark) => {
    if (window !== top) return;
    addEventListener('error', ({ error, message }) => {
      // This one only says that layout goes on in the next frame.
      if (!message.startsWith('ResizeObserver loop')) console.debug(mark + (error?.stack ?? message));
    });
    addEventListener('unhandledrejection', ({ reason }) => {
      // The host leaves its own rejection for a model's HTTP error unhandled, some time after the reply has ended.
      const isHosts = /^Error: Got response status \d+\n/.test(reason?.stack) && !reason.stack.includes('/extensions/');
      if (!isHosts) console.debug(mark + (reason?.stack ?? reason));
    });
  }, mark);
}

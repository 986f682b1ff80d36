// Sends everything that an app loads through the host's broker.
//
// None of this is a defence: the frame's policy blocks whatever is missed here.

import { trackBlobs } from './address';
import { brokeredFetch } from './fetch';
import { installFonts } from './fonts';
import { installMedia } from './media';
import { watchDocument } from './watch';
import { BrokeredXhr } from './xhr';

export function installNetwork(): void {
  trackBlobs();
  Object.assign(window, { fetch: brokeredFetch, XMLHttpRequest: BrokeredXhr });
  installMedia();
  installFonts();
  watchDocument();
}

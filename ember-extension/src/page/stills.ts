// Shows the still pictures of the blocks in a message that is being written.

import { externalMediaAllowed } from '../host/api/context';
import { onStillChange } from '../host/page/page-changes';
import { t } from '../host/api/widgets';
import { stillPicture } from '../runtime';
import { blockRoot, releaseBlockRoot } from '../ui/block-root';
import { h } from '../ui/dom';
import { showStatic } from '../ui/static';

export function watchStills(): void {
  onStillChange((element, token) => {
    if (token === null) return releaseBlockRoot(element);
    const [root, html] = [blockRoot(element), stillPicture(token, externalMediaAllowed())];
    if (html !== undefined) showStatic(root, html);
    else if (!root.querySelector('.writing')) root.replaceChildren(h('div', { class: 'writing' }, t`Being written…`));
  });
}

// SillyTavern's Stop button, for requests that the host does not know of.

import { report, type TaskHandlers } from '../../runtime';
import { onHostEvent } from '../api/context';

let isListening = false;

export const stopButtonTasks: TaskHandlers<'showStopButton'> = {
  showStopButton({ isShown }) {
    if (!isListening) onHostEvent('GENERATION_STOPPED', () => report({ kind: 'stopPressed' }));
    isListening = true;
    // Not the button's own style, which the host sets for its replies.
    document.body.toggleAttribute('data-ember-can-stop', isShown);
  },
};

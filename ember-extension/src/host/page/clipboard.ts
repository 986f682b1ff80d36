// Copies an app's text.

import type { TaskHandlers } from '../../runtime';
import { copyText } from '../api/widgets';

export const clipboardTasks: TaskHandlers<'copy'> = { copy: ({ text }) => copyText(text) };

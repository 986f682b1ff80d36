// Runs inside an app's frame, before the author's markup is parsed.

import { installApi } from './api';
import { installConsole } from './console';
import { installInput } from './input';
import { installLook } from './look';
import { installSize } from './size';

installInput();
installConsole();
installLook();
installSize();
installApi();

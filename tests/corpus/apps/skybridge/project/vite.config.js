import { skybridge } from "skybridge/vite";

export default { plugins: [skybridge()] };

import react from "@vitejs/plugin-react";
import { chapplin } from "chapplin/vite";

export default { plugins: [react(), chapplin({ target: "react" })] };

package testsmith.guard;

import static testsmith.guard.Call.Operand.FIRST;

import testsmith.runtime.EventThread;
import testsmith.runtime.Guard;
import testsmith.runtime.Lifecycle;
import testsmith.runtime.Threads;

/**
 * Where AWT and Swing reach the desktop, or their own threads and settings. A worker has no
 * display, but a written test may run where there is one.
 */
final class DesktopHooks {
  private static final String DESKTOP = "uses the desktop";
  private static final String QUEUE = "java/awt/EventQueue";

  private DesktopHooks() {}

  static void addTo(HookTable table) {
    table.at("java/awt/Desktop", "getDesktop isDesktopSupported").refuse(DESKTOP);
    table
        .at("java/awt/SystemTray java/awt/Taskbar", "isSupported? isTaskbarSupported?")
        .refuse(DESKTOP);
    table.at("java/awt/Robot java/awt/Window java/awt/HeadlessException", "<init>").refuse(DESKTOP);
    table.at("java/awt/print/PrinterJob", "getPrinterJob").refuse(DESKTOP);
    table.at("sun/awt/HeadlessToolkit", "beep").refuse(DESKTOP);
    table.at("java/awt/Toolkit", "getSystemEventQueue()").refuse(DESKTOP);
    // Without a display, these fall back on a clipboard of their own.
    table.at("javax/swing/text/JTextComponent", "copy cut paste").refuse(DESKTOP);
    table.at("javax/swing/UIManager", "setLookAndFeel put").refuse("changes Swing's look and feel");
    table.at("javax/swing/Timer", "start").refuse(Threads.STARTS);
    table.at("javax/swing/SwingWorker", "execute").refuse(Threads.STARTS);

    // The first text that is measured makes the JDK save a list of fonts in the home folder.
    table
        .at("sun/font/FcFontConfiguration sun/awt/FcFontConfiguration", "writeFcInfo?")
        .skipIf(Guard.class, "armed");

    table.at(QUEUE, "invokeLater").skipIf(EventThread.class, "posts", FIRST);
    table
        .at(QUEUE, "invokeAndWait(Ljava/lang/Runnable;")
        .replace(EventThread.class, "invokeAndWait", FIRST);
    table.at(QUEUE, "isDispatchThread()").replace(EventThread.class, "isCurrent");
    table.at(QUEUE, "postEvent(Ljava/awt/AWTEvent;)").skipIf(Guard.class, "armed");
    table.at("sun/awt/SunToolkit", "postEvent").skipIf(Guard.class, "armed");
    table
        .at("javax/swing/AbstractButton", "doClick(I)")
        .redirect("java/lang/Thread.sleep(J)V", Lifecycle.class, "holdButtonDown");
  }
}
